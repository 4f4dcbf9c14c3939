/** Moves batches from one task to another, for a shuffle or a broadcast. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.engine.exchange;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

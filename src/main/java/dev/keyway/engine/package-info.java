/** Flows of batches through stages, and the tasks that run them. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.engine;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

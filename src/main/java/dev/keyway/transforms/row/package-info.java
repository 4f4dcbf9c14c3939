/** Moves Beam's rows into batches and back. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.transforms.row;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** Rows that wait on a local disk, so that the heap holds only some of them at a time. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.spill;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

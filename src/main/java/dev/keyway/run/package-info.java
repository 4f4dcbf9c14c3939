/** Launching jobs, and publishing what they staged. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.run;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

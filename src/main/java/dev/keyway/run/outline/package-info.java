/** What a job would do, found by walking its files without running anything. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.run.outline;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

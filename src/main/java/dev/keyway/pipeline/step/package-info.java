/** The kinds of step in a pipeline file. Each is one class that owns its settings. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.pipeline.step;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

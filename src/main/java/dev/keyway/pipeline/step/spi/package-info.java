/** What a kind of step implements, and what the planner offers it. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.pipeline.step.spi;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

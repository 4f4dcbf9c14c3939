/** The durable record of what a run has published, so that a rerun repeats none of it. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.run.state;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

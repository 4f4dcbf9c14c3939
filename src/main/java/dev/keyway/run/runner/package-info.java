/** The Beam runners, set up for Keyway's jobs. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.run.runner;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

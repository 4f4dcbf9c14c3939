/** Pipeline files: their settings, parameters and validation. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.pipeline;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

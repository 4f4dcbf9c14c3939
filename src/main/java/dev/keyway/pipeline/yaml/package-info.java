/** Reads YAML into nodes that know their place, and checks their shape. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.pipeline.yaml;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** Reads YAML into nodes that know their place, and checks their shape. */
@NullMarked
package dev.keyway.pipeline.yaml;

import org.jspecify.annotations.NullMarked;

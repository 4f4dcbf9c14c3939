/** Pipeline files: their settings, parameters and validation. */
@NullMarked
package dev.keyway.pipeline;

import org.jspecify.annotations.NullMarked;

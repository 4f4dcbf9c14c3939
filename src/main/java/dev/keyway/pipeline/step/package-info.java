/** The kinds of step in a pipeline file. Each is one class that owns its settings. */
@NullMarked
package dev.keyway.pipeline.step;

import org.jspecify.annotations.NullMarked;

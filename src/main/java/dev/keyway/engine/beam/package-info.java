/** Translates a graph of stages into Beam's transforms. */
@NullMarked
package dev.keyway.engine.beam;

import org.jspecify.annotations.NullMarked;

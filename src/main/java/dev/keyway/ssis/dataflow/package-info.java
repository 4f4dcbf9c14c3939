/** Converts data flows into steps. */
@NullMarked
package dev.keyway.ssis.dataflow;

import org.jspecify.annotations.NullMarked;

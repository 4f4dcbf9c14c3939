/** Converts tasks, containers and their order into pipeline files. */
@NullMarked
package dev.keyway.ssis.controlflow;

import org.jspecify.annotations.NullMarked;

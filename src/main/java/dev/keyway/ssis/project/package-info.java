/** A package's variables, parameters and connections, and the expressions that use them. */
@NullMarked
package dev.keyway.ssis.project;

import org.jspecify.annotations.NullMarked;

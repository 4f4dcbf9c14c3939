/** Parses the SSIS expression language, and spells its functions and casts in SQL. */
@NullMarked
package dev.keyway.ssis.expression;

import org.jspecify.annotations.NullMarked;

/** Parses the SSIS expression language, and spells its functions and casts in SQL. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.ssis.expression;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/**
 * SQL expressions and aggregates over batches. Calcite parses; kernels that work a column at a time
 * evaluate. Knows neither Beam nor JDBC.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.expression;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

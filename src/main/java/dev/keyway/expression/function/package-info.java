/** The operators and the built-in functions. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.expression.function;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

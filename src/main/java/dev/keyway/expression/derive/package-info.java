/** The computed columns of a {@code derive} step. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.expression.derive;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

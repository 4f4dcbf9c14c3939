/** Typed nodes that compute a column from a batch. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.expression.eval;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

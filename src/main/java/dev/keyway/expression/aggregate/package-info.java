/** Aggregate functions, computed in a partial stage and a merging one. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.expression.aggregate;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

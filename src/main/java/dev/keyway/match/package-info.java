/** The one rule of comparison, the indexes and the match policies. Knows neither Beam nor JDBC. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.match;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

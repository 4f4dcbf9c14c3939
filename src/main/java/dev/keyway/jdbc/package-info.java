/** Connections and sessions, and what every database's {@link Dialect} provides. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** Connections and sessions, and what every database's {@link Dialect} provides. */
@NullMarked
package dev.keyway.jdbc;

import org.jspecify.annotations.NullMarked;

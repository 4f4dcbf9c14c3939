/** SQL text, names and types, apart from any connection. */
@NullMarked
package dev.keyway.jdbc.sql;

import org.jspecify.annotations.NullMarked;

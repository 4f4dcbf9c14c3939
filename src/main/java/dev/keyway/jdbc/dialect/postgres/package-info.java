/** PostgreSQL's dialect, with its catalog and its COPY protocol. */
@NullMarked
package dev.keyway.jdbc.dialect.postgres;

import org.jspecify.annotations.NullMarked;

/** PostgreSQL's dialect, with its catalog and its COPY protocol. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.dialect.postgres;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

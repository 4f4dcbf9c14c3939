/** SQL text, names and types, apart from any connection. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.sql;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

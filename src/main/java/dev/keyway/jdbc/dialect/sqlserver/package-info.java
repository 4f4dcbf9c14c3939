/** SQL Server, and Babelfish, which speaks its protocol and its SQL. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.dialect.sqlserver;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** One class for each database. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.dialect;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

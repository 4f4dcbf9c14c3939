/** The transaction in which a run's writes to one database become visible. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.publish;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

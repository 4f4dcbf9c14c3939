/** Keeps the versions of a slowly changing dimension. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.history;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

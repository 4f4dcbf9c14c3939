/** Tables and queries as sources, and searches of them by key. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.read;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

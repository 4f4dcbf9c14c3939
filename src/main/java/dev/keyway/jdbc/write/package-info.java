/** Tables and statements as destinations: append, replace, update and upsert. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.write;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

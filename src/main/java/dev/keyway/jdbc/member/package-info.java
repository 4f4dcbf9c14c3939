/** Adds late-arriving members to a table, each once. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.jdbc.member;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

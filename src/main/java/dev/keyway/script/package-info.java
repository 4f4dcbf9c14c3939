/**
 * Runs a user's own Java class over rows. {@link dev.keyway.script.RowScript} is what that class
 * implements.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.script;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

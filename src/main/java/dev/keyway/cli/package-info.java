/** The commands. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.cli;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

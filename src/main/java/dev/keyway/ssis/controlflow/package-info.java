/** Converts tasks, containers and their order into pipeline files. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.ssis.controlflow;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

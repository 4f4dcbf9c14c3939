/** A package's variables, parameters and connections, and the expressions that use them. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.ssis.project;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** The components and paths of a data flow, and the steps that they become. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.ssis.graph;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

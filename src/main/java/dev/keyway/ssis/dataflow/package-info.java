/** Converts data flows into steps. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.ssis.dataflow;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

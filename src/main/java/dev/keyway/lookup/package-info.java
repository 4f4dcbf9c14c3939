/** The lookup as an operation on flows, with one join for each strategy. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.lookup;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** The steps other than the lookup, as operations on flows. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.step;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

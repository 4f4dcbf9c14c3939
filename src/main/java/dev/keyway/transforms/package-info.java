/** The Java API: lookups as Beam transforms. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.keyway.transforms;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

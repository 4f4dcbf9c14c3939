/** The lookup as a cross-language transform, for Python and Beam YAML. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.transforms.external;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

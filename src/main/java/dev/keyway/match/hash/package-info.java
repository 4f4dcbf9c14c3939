/** Hash tables and groupings of encoded keys. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.match.hash;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

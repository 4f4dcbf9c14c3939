/** Files as sources and destinations. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** Text whose columns have fixed widths. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.fixed;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

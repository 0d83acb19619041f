/** Which installed libraries a port has to deal with. */

const STANDARD = `__future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmath codecs
  collections colorsys concurrent configparser contextlib contextvars copy cProfile csv ctypes dataclasses datetime decimal
  difflib dis distutils email enum errno faulthandler fcntl filecmp fileinput fnmatch fractions functools gc getopt getpass
  gettext glob gzip hashlib heapq hmac html http imp importlib inspect io ipaddress itertools json keyword linecache locale
  logging lzma marshal math mimetypes mmap multiprocessing numbers operator optparse os pathlib pdb pickle pkgutil platform
  pprint pstats queue random re resource runpy secrets select shelve shlex shutil signal site socket sqlite3 ssl stat
  statistics string struct subprocess sys sysconfig tarfile tempfile textwrap threading time timeit tokenize tomllib traceback
  tracemalloc types typing unicodedata unittest urllib uuid warnings weakref webbrowser xml zipfile zlib`;

/** They do not build on PyTorch or TensorFlow, so they work beside MindSpore as they are. */
const INDEPENDENT = `click cv2 h5py imageio matplotlib mindspore numpy omegaconf packaging pandas PIL psutil pytest requests
  rich scipy seaborn setuptools six skimage sklearn tqdm typing_extensions yaml`;

const UNAFFECTED = new Set(`${STANDARD} ${INDEPENDENT}`.split(/\s+/));

/** Any other may take or give the framework's tensors and modules, as timm and einops do. */
export const mayUseFramework = (module: string): boolean => !UNAFFECTED.has(module.split('.')[0]!);

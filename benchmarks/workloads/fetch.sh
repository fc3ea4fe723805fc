# Downloads packages and unpacks them into the current directory, each only once. Nothing is installed.

# debian PACKAGE...: the files appear under usr/.
debian() {
  local package
  for package; do
    [[ -e downloads/$package/unpacked ]] && continue
    mkdir -p "downloads/$package"
    (cd "downloads/$package" && apt-get -qq download "$package")
    dpkg -x "downloads/$package"/*.deb .
    touch "downloads/$package/unpacked"
  done
}

# pypi_source PACKAGE VERSION SHA256: the source package appears under its own top directory.
# The hash is checked first, because pip runs the package's build backend to read its metadata.
pypi_source() {
  local folder=downloads/$1-$2
  [[ -e $folder/unpacked ]] && return
  mkdir -p "$folder"
  echo "$1==$2 --hash=sha256:$3" >"$folder/requirements.txt"
  python3 -m pip download --quiet --no-deps --no-binary "$1" --dest "$folder" -r "$folder/requirements.txt"
  tar -xf "$folder"/*.tar.gz --no-same-owner
  touch "$folder/unpacked"
}

"""Network cameras on loopback: MJPEG over HTTP, as a phone's webcam app serves it, and JPEG over RTSP (RFC 2435)."""

import base64
import contextlib
import itertools
import socketserver
import ssl
import struct
import threading
import time
from urllib.parse import quote

import cv2
import numpy as np

PASSWORD = "s3same/@#street"
FRAME_S = 1 / 30


class NetworkCamera:
    """Use in a `with`. It shows `picture` to whoever logs in; while `fault` is "stalled" or "off", to nobody."""

    def __init__(self, scheme, picture=None, certificate=None):
        self.fault, self.files = None, {}
        self.show(np.full((96, 128, 3), 60, np.uint8) if picture is None else picture)
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Rtsp if scheme == "rtsp" else _Mjpeg)
        if certificate:
            (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self._server.camera, self._server.daemon_threads = self, True
        self.shown = f"{scheme}://127.0.0.1:{self._server.server_address[1]}"
        self.address = self.shown.replace("//", f"//admin:{quote(PASSWORD, safe='')}@") + "/video?key=s3same"

    def show(self, picture):
        self.size_px, self.jpeg = picture.shape[1::-1], cv2.imencode(".jpg", picture)[1].tobytes()

    def frames(self):
        while self.fault != "off":
            if self.fault is None:
                yield self.jpeg
            time.sleep(FRAME_S)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.fault = "off"
        self._server.shutdown()
        self._server.server_close()


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            while (line := self.rfile.readline().decode()) and self.server.camera.fault != "off":
                method, path, version = line.split()
                lines = itertools.takewhile(bytes.strip, self.rfile)
                headers = dict(each.decode().strip().split(": ", 1) for each in lines)
                self.start = f"{version} {{}}\r\nCSeq: {headers.get('CSeq', 0)}\r\n"
                if headers.get("Authorization") == "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode():
                    self.serve(method, path)
                else:
                    self.reply('WWW-Authenticate: Basic realm="camera"', "Content-Length: 0", status="401 Unauthorized")

    def reply(self, *headers, status="200 OK", body=b""):
        self.wfile.write(
            (self.start.format(status) + "".join(f"{each}\r\n" for each in (*headers, ""))).encode() + body
        )


class _Mjpeg(_Handler):
    def serve(self, method, path):
        camera = self.server.camera
        if not path.startswith("/video"):
            kind, body = camera.files[path]
            return self.reply(f"Content-Type: {kind}", f"Content-Length: {len(body)}", body=body)
        self.reply("Content-Type: multipart/x-mixed-replace; boundary=frame")
        for jpeg in camera.frames():
            self.wfile.write(
                b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
            )
        raise ConnectionAbortedError


class _Rtsp(_Handler):
    def serve(self, method, path):
        if method == "DESCRIBE":
            media = b"v=0\r\ns=tray\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=framerate:30\r\n"
            return self.reply("Content-Type: application/sdp", f"Content-Length: {len(media)}", body=media)
        self.reply("Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        if method != "PLAY":
            return None
        camera, numbers = self.server.camera, itertools.count()
        for frame, jpeg in enumerate(camera.frames()):
            first, second = jpeg.index(b"\xff\xdb"), jpeg.rindex(b"\xff\xdb", 0, 200)
            tables = struct.pack(">I", 128) + jpeg[first + 5 : first + 69] + jpeg[second + 5 : second + 69]
            scan = jpeg[jpeg.index(b"\xff\xda") + 14 : -2]
            for offset in range(0, len(scan), 8000):
                last = offset + 8000 >= len(scan)
                packet = struct.pack(">BBHII", 0x80, 26 | last << 7, next(numbers) % 2**16, frame * 3000, 1)
                packet += struct.pack(">IBBBB", offset, 1, 255, *(side // 8 for side in camera.size_px))
                packet += (b"" if offset else tables) + scan[offset : offset + 8000]
                self.wfile.write(b"$\0" + struct.pack(">H", len(packet)) + packet)
        raise ConnectionAbortedError

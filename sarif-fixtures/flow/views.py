from flask import Flask, request

from backup import archive

app = Flask(__name__)


@app.post("/backup")
def start_backup():
    archive(request.form["folder"])
    return "started"

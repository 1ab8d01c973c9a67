"""The translator's tool: python -m rtedu.classroom.translating --help"""
